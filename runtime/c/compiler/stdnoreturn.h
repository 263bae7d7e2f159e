#ifndef __SIC_STDNORETURN_H
#define __SIC_STDNORETURN_H

#define noreturn _Noreturn

#endif
