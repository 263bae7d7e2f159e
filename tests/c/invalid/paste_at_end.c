#define F(a) a ## // error: ##
