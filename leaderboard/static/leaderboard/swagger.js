// Swagger UI has dark colours, but only under this class. Follow the system, as the site does.
document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
