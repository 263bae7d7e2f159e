/* The scanner for calculator.y. */
%option reentrant bison-bridge bison-locations yylineno noyywrap stack
%x COMMENT
%{
#include "parser.h"
#define YY_USER_ACTION yylloc->first_line = yylloc->last_line = yylineno;
%}
%%
<INITIAL,COMMENT>"(*"                  yy_push_state(COMMENT, yyscanner);
<COMMENT>"*)"                          yy_pop_state(yyscanner);
<COMMENT>.|\n                          ;
[0-9]+("."[0-9]*)?([eE][-+]?[0-9]+)?   { yylval->number = strtod(yytext, NULL); return NUMBER; }
"max"/"("                              return MAX;
[a-z]                                  { yylval->letter = *yytext - 'a'; return NAME; }
"<="                                   return AT_MOST;
[ \t\n]+                               ;
.                                      return *yytext;
%%
