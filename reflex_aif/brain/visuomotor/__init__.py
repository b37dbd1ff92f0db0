"""How a person learns, from reach to reach, where the hand must go for the cursor to hit.

It needs no body. Angles here are in degrees, anticlockwise, as the field reports them.
"""
