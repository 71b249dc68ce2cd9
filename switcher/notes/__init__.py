"""What the user has said about sessions. Unlike the index, none of it can be made again."""
