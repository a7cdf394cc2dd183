"""What is shown, and when: the adaptive exam, the observer's, and the paper's."""
