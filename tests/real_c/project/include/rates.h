#define TAX 20
