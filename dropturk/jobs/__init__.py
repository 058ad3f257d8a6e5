"""Jobs hand crops to people and turn their answers into labels."""
