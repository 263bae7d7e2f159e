const void *s = u"a" L"b"; // error:
