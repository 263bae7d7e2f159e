#define F(a) #b // error: parameter
