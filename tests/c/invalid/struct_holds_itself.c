struct node { struct node next; }; // error:
