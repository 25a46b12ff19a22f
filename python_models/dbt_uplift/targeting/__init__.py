"""What is solved before SQL chooses the audience."""
