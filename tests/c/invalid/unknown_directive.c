#defin A 1 // error: defin
