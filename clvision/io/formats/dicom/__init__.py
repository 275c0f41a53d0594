"""DICOM, through pydicom: a file, or the files of a series."""
