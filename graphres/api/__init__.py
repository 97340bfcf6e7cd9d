"""One function for each command. They parse nothing and print only progress."""
