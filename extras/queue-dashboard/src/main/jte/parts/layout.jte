@import dev.siding.internal.dashboard.*
@import java.util.List
@param PageContext context
@param String title
@param gg.jte.Content body
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Siding</title>
  <link rel="icon" href="assets/icon.svg">
  <link rel="stylesheet" href="assets/uplot/uPlot.min.css">
  <link rel="stylesheet" href="assets/siding.css">
  <script defer src="assets/uplot/uPlot.iife.min.js"></script>
  <script defer src="assets/siding.js"></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
  <a class="brand" href="./"><img src="assets/icon.svg" alt="" width="22" height="22">Siding</a>
  <nav aria-label="Pages">
    @for(String page : List.of("Overview", "Jobs", "Dead", "Workers", "Schedules", "Batches", "Keys"))
      !{String name = page.toLowerCase(java.util.Locale.ROOT);}
      <a href="${name.equals("overview") ? "./" : name}" aria-current="${name.equals(context.page()) ? "page" : null}">${page}</a>
    @endfor
  </nav>
  <form action="job" role="search"><input name="id" aria-label="Find a job by its id" placeholder="Job id" required></form>
</header>
<main id="main">
  <h1>${title}@if(context.readOnly() && !context.page().equals("problem")) <span class="badge">read-only</span>@endif</h1>
  @if(!context.notice().isEmpty())<p class="notice" role="status">${context.notice()}</p>@endif
  ${body}
</main>
</body>
</html>
