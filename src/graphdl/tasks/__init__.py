"""What models are scored on: a module for each task, with a class called `Task`."""
