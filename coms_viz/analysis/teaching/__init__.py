"""How does a picture become a copula?"""
