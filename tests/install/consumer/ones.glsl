const uint ONES = 2;
