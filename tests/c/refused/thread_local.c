_Thread_local int count = 1; // error: thread-local
