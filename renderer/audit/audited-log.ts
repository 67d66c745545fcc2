import { createContext } from 'react';

/** The file of the log whose audit is drawn. That is no session, so nothing in it can be told, rewound, run or reviewed. */
export const AuditedLog = createContext<string | undefined>(undefined);
