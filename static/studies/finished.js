// The server has an answer to every title, but a change to one may not have reached it.

import { Outbox } from "./outbox.js";

new Outbox(document.getElementById("trouble"));
