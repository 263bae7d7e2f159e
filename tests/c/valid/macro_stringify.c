int puts(const char *);

#define str(x) #x
#define expanded(x) str(x)
#define all(...) #__VA_ARGS__
#define both(x) #x "=" str(x)
#define spaced(x) # /* gap */ x
#define VALUE 4   +/**/2
#define around(x) str([x] [ x ])
#define HASH # x

int main(void) {
    puts(str());
    puts(str(   padded   out   ));
    puts(str(a+b - c));
    puts(str(a/**/b/* one */ /* two */c));
    puts(str(over
two    lines));
    puts(str("a  \"quoted\"\n\\"));
    puts(str('"' '\'' '\\' '\0'));
    puts(str(L"wide" u8"narrow" U'x'));
    puts(str("/* no comment */ // here"));
    puts(str(\x41));
    puts(str(0x1Fu 1E+5 .50f 007));
    puts(str(<: :> <% %> %: %:%:));
    puts(str(@ $ `));
    puts(str((a,b)));
    puts(str(VALUE));
    puts(expanded(VALUE));
    puts(both(VALUE));
    puts(expanded(str("x\n")));
    puts(expanded(expanded(str(\\))));
    puts(spaced(y));
    puts(around( z ));
    puts(expanded(HASH));
    puts(all(a,b , c,  d));
    puts(all(,));
    puts(all());
    puts(expanded(__LINE__));
    puts(str(__LINE__));
    return 0;
}
