/* Prints the value of each statement, and goes on after a mistake. */
%define api.pure true
%define parse.error verbose
%locations
%param {void *scanner}
%union {
    double number;
    short letter;
    struct { double largest; int count; } list;
}
%code {
#include <math.h>
#include <stdio.h>

int yylex(YYSTYPE *, YYLTYPE *, void *), yylex_init(void **), yylex_destroy(void *);
static double variables[26];

static void yyerror(YYLTYPE *place, void *scanner, const char *message) {
    printf("line %d: %s\n", place->first_line, message);
}
}
%token <number> NUMBER
%token <letter> NAME
%token MAX AT_MOST
%type <number> value
%type <list> values
%right '?' ':'
%nonassoc '<' AT_MOST
%left '+' '-'
%left '*' '/'
%precedence NEGATION
%%
program: %empty | program statement;
statement:
    value ';'                  { printf("line %d: %a\n", @1.first_line, $1); }
  | NAME '=' value ';'         { variables[$1] = fmod($3, 1000); }
  | error ';'                  { yyerrok; };
value:
    NUMBER
  | NAME                       { $$ = variables[$1]; }
  | value '?' value ':' value  { $$ = $1 ? $3 : $5; }
  | value '<' value            { $$ = $1 < $3; }
  | value AT_MOST value        { $$ = $1 <= $3; }
  | value '+' value            { $$ = $1 + $3; }
  | value '-' value            { $$ = $1 - $3; }
  | value '*' value            { $$ = $1 * $3; }
  | value '/' value            { if ($3 == 0) { yyerror(&@3, scanner, "division by zero"); YYERROR; } $$ = $1 / $3; }
  | '-' value %prec NEGATION   { $$ = -$2; }
  | '(' value ')'              { $$ = $2; }
  | MAX '(' values ')'         { $$ = $3.largest + $3.count; };
values:
    value                      { $$.largest = $1; $$.count = 1; }
  | values ',' value           { $$ = $1; $$.count++; if ($3 > $$.largest) $$.largest = $3; };
%%
int main(void) {
    void *scanner;
    yylex_init(&scanner);
    printf("status %d\n", yyparse(scanner));
    return yylex_destroy(scanner);
}
