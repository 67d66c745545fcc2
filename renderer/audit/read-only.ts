import { createContext } from 'react';

/** True around the audit of a log. That is no session, so nothing in it can be told, rewound, run or reviewed. */
export const ReadOnly = createContext(false);
