enum { sibling_line = __LINE__, sibling_level = __INCLUDE_LEVEL__ };
