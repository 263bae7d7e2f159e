// lua ROUNDS FILE SCRIPT: runs the script with a few functions written in C. It may write to FILE.
#include <stdio.h>
#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static int digest(lua_State *lua) {
    size_t size;
    const char *text = luaL_checklstring(lua, 1, &size);
    lua_Unsigned hash = 14695981039346656037ULL;
    while (size--) hash = (hash ^ (unsigned char)*text++) * 1099511628211;
    lua_pushinteger(lua, (lua_Integer)hash);
    return 1;
}

static int describe(lua_State *lua) {
    lua_pushfstring(lua, "%s %d %I %f %c %U %%", luaL_checkstring(lua, 1), -7, luaL_checkinteger(lua, 2),
                    luaL_optnumber(lua, 3, 0.25), 'x', 0x20acL);
    return 1;
}

static int resumed(lua_State *lua, int status, lua_KContext context) {
    lua_pushinteger(lua, context + status);
    return lua_gettop(lua);
}

// A yield leaves C by `longjmp`.
static int pause_in_c(lua_State *lua) { return lua_yieldk(lua, lua_gettop(lua), 40, resumed); }

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    for (int round = atoi(argv[1]); round > 0; round--) {
        lua_State *lua = luaL_newstate();
        luaL_openlibs(lua);
        lua_register(lua, "digest", digest);
        lua_register(lua, "describe", describe);
        lua_register(lua, "pause_in_c", pause_in_c);
        lua_pushstring(lua, argv[2]);
        lua_setglobal(lua, "scratch");
        if (luaL_dofile(lua, argv[3])) {
            fprintf(stderr, "%s\n", lua_tostring(lua, -1));
            return 1;
        }
        lua_close(lua);
    }
    return 0;
}
