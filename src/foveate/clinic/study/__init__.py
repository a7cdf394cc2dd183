"""How well the exam repeats, agrees with cards and finds disease, over many children."""
