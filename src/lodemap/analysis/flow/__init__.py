"""What happens inside functions: where values go, and which errors get out."""
