"""How do these groups of pictures differ?"""
