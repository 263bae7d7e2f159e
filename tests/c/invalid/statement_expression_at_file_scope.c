int n = ({ 1; }); // error:
