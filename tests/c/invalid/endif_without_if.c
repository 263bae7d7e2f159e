#endif // error: #endif
