-- Uses each part of Lua. Nothing printed depends on addresses, the clock or the order of `pairs`.
math.randomseed(7)
local random = math.random

local function show(name, list) print(name, #list, digest(table.concat(list, " "))) end
local function attempt(...)
  local ok, result = pcall(...)
  return tostring(ok) .. " " .. tostring(result):gsub("[^ ]*work.lua:", "")
end

do -- Every operator on awkward values, at run time and folded by the compiler.
  local values = {"0", "1", "-1", "7", "-64", "63", "255", "0x7fffffffffffffff", "0x8000000000000000", "0.0", "-0.0",
    "0.5", "-3.75", "2^53", "2^63", "1e308", "5e-324", "(1/0)", "'10'", "'0x1p4'", "nil"}
  for op in ("+ - * / // % ^ & | ~ << >> < <= == .."):gmatch("%S+") do
    local results, apply = {}, load("local a, b = ...; return a " .. op .. " b", "=apply")
    for _, a in ipairs(values) do
      for _, b in ipairs(values) do
        results[#results + 1] = attempt(apply, load("return " .. a .. ", " .. b)())
        results[#results + 1] = attempt(load("return (" .. a .. ")" .. op .. "(" .. b .. ")", "=fold"))
      end
    end
    -- C does not define the sign of a NaN.
    print(op, digest((table.concat(results, " "):gsub("%-nan", "nan"))))
  end
end

do -- Calls, loops and floats.
  local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
  local function count(n, sum) if n == 0 then return sum end return count(n - 1, sum ~ n * n) end
  local composite, primes = {}, 0
  for i = 2, 400000 do
    if not composite[i] then
      primes = primes + 1
      for j = i * i, 400000, i do composite[j] = true end
    end
  end
  local inside = 0
  for y = -1, 1, 1 / 64 do
    for x = -2, 0.5, 1 / 64 do
      local a, b = 0.0, 0.0
      for _ = 1, 80 do
        a, b = a * a - b * b + x, 2 * a * b + y
        if a * a + b * b > 4 then goto escaped end
      end
      inside = inside + 1
      ::escaped::
    end
  end
  print(fib(28), count(500000, 0), primes, inside)
  local results = {}
  for _, name in ipairs {"sin", "tan", "atan", "exp", "log", "sqrt", "floor", "ceil", "abs", "modf"} do
    for _ = 1, 500 do results[#results + 1] = ("%a"):format((math[name](random() * 50))) end
  end
  show("math", results)
end

do -- Tables.
  local list, map = {}, {}
  for i = 1, 40000 do list[i] = random(1 << 40) end
  table.sort(list, function(a, b) return a % 1000003 < b % 1000003 or a % 1000003 == b % 1000003 and a < b end)
  for _ = 1, 200 do table.insert(list, random(#list), table.remove(list, random(#list))) end
  show("sorted", table.move(list, 1, 5000, 777))
  for i, n in ipairs(list) do map["k" .. n % 9973], map[n / 8], map[list[i // 2 + 1] / 8] = i, i, nil end
  local keys = {}
  for key, value in pairs(map) do keys[#keys + 1] = key .. "=" .. value end
  table.sort(keys)
  show("keys", keys)
end

do -- Strings.
  local words = {}
  for i = 1, 20000 do words[i] = string.char(random(97, 122), random(97, 101)):rep(random(3), "-") .. random(99) end
  local text = table.concat(words, " ")
  print(digest(text:gsub("(%a+)%-(%a+)", "%2(%1)"):gsub("%b()", string.upper):gsub("%f[%d]%d+", {["7"] = "seven"})))
  print(text:find("q[a-c]%-.-9%s"), text:reverse():sub(-20), select("#", text:byte(1, 200)))
  print(("%5d|%-8s|%+.3f|%g|%x|%q|%q|%e"):format(42, "ab", math.pi, 1e21, -1, "a\0\n", 0.1, 12345.678))
  local packed = string.pack("<i3>I7=dfz!8 s2j", -5, 1 << 50, 0.1, 1.5, "zero", "sized", math.mininteger)
  print(digest(packed), string.unpack("<i3>I7=dfz!8 s2j", packed))
  print(utf8.char(72, 228, 8364, 0x1f600), utf8.len("añb€"), utf8.codepoint("€"), utf8.len("a\xff"))
  print(tonumber("z", 36), tonumber(" 0x.8p1 "), tonumber("1e"), math.tointeger(2 ^ 31), describe("c", 1 << 62))
end

do -- Metatables and the collector, in both its modes.
  local Point = {}
  local function point(x, y) return setmetatable({x = x, y = y}, Point) end
  Point.__add = function(a, b) return point(a.x + b.y, a.y - b.x) end
  Point.__index = function(_, key) return #key end
  Point.__call = function(p, ...) return p.x + p.y + p.missing + select("#", ...) end
  local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  for _, mode in ipairs {"generational", "incremental"} do
    collectgarbage(mode)
    local sum, nodes, finalised, kept = point(0, 0), 0, 0, tree(12)
    local weak = setmetatable({[kept] = 1}, {__mode = "k"})
    for i = 1, 60000 do sum = sum + point(i, i % 7) end
    for _ = 1, 100 do
      nodes = nodes + size(tree(9))
      weak[setmetatable({}, {__gc = function() finalised = finalised + 1 end})] = true
    end
    for _ = 1, 3 do collectgarbage() end
    print(mode, sum(1, 2), nodes, finalised, next(weak) == kept)
  end
end

do -- Coroutines and errors, which all use `longjmp`.
  local function permute(list, n)
    if n <= 1 then return coroutine.yield(table.concat(list)) end
    for i = 1, n do
      list[n], list[i] = list[i], list[n]
      permute(list, n - 1)
      list[n], list[i] = list[i], list[n]
    end
  end
  local all, caught = {}, 0
  for order in coroutine.wrap(function() permute({1, 2, 3, 4, 5, 6, 7, 8}, 8) end) do all[#all + 1] = order end
  show("permutations", all)
  local paused = coroutine.wrap(function(...) return pcall(pause_in_c, ...) end)
  print(paused(1, 2))
  print(paused("back"))
  for i = 1, 30000 do caught = caught + select(2, pcall(error, {i}))[1] end
  print(caught, attempt(function()
    local guard <close> = setmetatable({}, {__close = function(_, why) print("closed after", why) end})
    error("trouble", 0)
  end))
  local function endless() return 1 + endless() end
  local function through_c() return (("x"):gsub(".", through_c)) end
  print(attempt(endless), attempt(through_c), attempt(string.rep), attempt(function() return all.a.b end))
  for _, bad in ipairs {"x = = 1", "goto nowhere", "x = '\\q'", "x = 0x", ("("):rep(300)} do print(load(bad, "=bad")) end
end

do -- The compiler, binary chunks, hooks and files.
  local lines = {"local a, t = ..., {}"}
  for i = 1, 5000 do
    lines[i + 1] = ("if a %% %d > 2 and a ~= %d.5 then a = a * 3 + %d else t.f%d = a end"):format(random(9), i, i, i)
  end
  local chunk = string.dump(assert(load(table.concat(lines, "\n") .. " return a", "=long")))
  local file = assert(io.open(scratch, "w+b"))
  file:write("12 0x1f -2.5e3\nline\n", chunk):seek("set")
  print(file:read("n", "n", "n", "l", "L"))
  local reloaded, steps = assert(load(file:read("a"), "=again", "b")), 0
  file:close()
  debug.sethook(function() steps = steps + 1 end, "l")
  local result = reloaded(5)
  debug.sethook()
  print(digest(chunk), result, steps, os.remove(scratch), os.date("!%Y-%m-%d %H:%M:%S", 1e9))
end
