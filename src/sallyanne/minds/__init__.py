"""Who believes what. This package knows no English, no files and no torch.

events --staging--> steps --tracker--> history --beliefs--> findings
"""
