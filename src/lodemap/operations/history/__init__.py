"""What has happened to this code, and why?"""
