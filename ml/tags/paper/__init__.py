"""Zuin, Veloso, Portinari and Ziviani, "Automatic Tag Recommendation for Painting Artworks Using Diachronic
Descriptions": its model as an engine (`recipe`), and its experiments (`experiments`)."""
