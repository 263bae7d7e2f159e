COLOUR(red, 4)
COLOUR(green, 2)
COLOUR(blue, 1)
#undef COLOUR
