import { forget } from "./outbox.js";

forget(document.querySelector("[data-seat]").dataset.seat);
