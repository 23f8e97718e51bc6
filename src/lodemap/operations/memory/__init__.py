"""What did we learn here before?"""
