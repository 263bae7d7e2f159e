#define F(a) a
int n = F(1; // error: `F`
