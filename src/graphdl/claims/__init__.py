"""The claims of both papers, and how they are judged."""
