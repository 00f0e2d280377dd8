"""The lessons and the lab as boards, and all of them in one file that opens offline."""
