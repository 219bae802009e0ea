"""What the rules do: split, graph, search, train, evaluate and summarise."""
