"""Pictures that are copies of one another, and what catalogers say of their paintings."""
