"""What annotators ask about a word, and the mistakes that they contest."""
