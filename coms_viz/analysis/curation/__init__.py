"""What is wrong with this dataset?"""
