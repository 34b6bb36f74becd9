"""The one reader of pictures, clips and cameras, for training and for the kiosk."""
