"""How well can the classes be told apart, and why this answer?"""
