"""What manifests say about building, testing and starting a project. They are read, and never run."""
