package dev.siding.dashboard;

import static org.awaitility.Awaitility.await;

import dev.siding.fixtures.Chromium;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** Headless Chromium, used as a person would. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser() {
    Chromium chromium = Chromium.find();
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium.browser().toFile())
            .addArguments(chromium.flags())
            .addArguments("--window-size=1280,900");
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
    // Given both programs, Selenium looks for neither and downloads nothing.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(chromium.driver().toFile())
                .build(),
            options);
  }

  void open(URI address) {
    driver.get(address.toString());
  }

  /** Clicks the first link or button with these words, and waits for the page that follows. */
  void follow(String words) {
    leave(() -> click(words));
  }

  void click(String words) {
    driver
        .findElement(
            By.xpath(
                "//*[self::a or self::button or self::summary][normalize-space()='" + words + "']"))
        .click();
  }

  /** Types into a field, and presses Enter. */
  void enter(String field, String text) {
    leave(() -> driver.findElement(By.name(field)).sendKeys(text + "\n"));
  }

  private void leave(ThrowingRunnable action) {
    script("window.left = true");
    // The overview may replace a control between finding it and clicking it.
    eventually(action);
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .until(
            () -> script("return !window.left && document.readyState == 'complete'").equals(true));
  }

  static void eventually(ThrowingRunnable check) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(check);
  }

  String text(String selector) {
    return (String) script("return document.querySelector(arguments[0]).innerText", selector);
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  Object script(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** The console's errors since the last call, policy violations among them. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
