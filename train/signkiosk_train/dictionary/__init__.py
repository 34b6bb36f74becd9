"""The sign encoder and the sign spotter: their data, augmentation, training and calibration."""
