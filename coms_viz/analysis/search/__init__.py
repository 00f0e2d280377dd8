"""Which pictures are alike?"""
