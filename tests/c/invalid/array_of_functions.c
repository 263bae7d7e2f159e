int a[2](void); // error: function
