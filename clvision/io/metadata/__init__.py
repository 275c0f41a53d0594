"""What files say beside their pixels, in the forms that several formats share."""
