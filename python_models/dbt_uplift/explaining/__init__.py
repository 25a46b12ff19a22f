"""Simple rules that stand in for the model, and the reasons for one client's score."""
