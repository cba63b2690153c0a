"""One small project for each tool, with an old fault in it, and an edit that brings a new one."""

from dataclasses import dataclass, field

from projects import as_json


@dataclass
class Case:
    tool: str
    files: dict[str, str]
    # The file, a text in it, a harmless text to put there, and then a faulty one.
    edits: tuple[str, str, str, str]
    # The block has to name all of these.
    names: list[str]
    # Shell text that finishes the project before its first commit.
    setup: str = ""
    packages: list[str] = field(default_factory=list)


def make(**tasks):
    return {"Makefile": "".join(f"{name}:\n\t{text}\n" for name, text in tasks.items())}


JAVA = {
    ".gitignore": "target/\nbuild/\n.gradle/\n",
    "src/main/java/shop/Cart.java": (
        "package shop;\n\npublic class Cart {\n"
        "    public static int total(int a, int b) { return a + b; }\n}\n"
    ),
    "src/main/java/shop/Till.java": (
        "package shop;\n\nclass Till {\n    int due() { return Cart.total(1, 2); }\n}\n"
    ),
    "src/test/java/shop/CartTest.java": """\
package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CartTest {
    @Test
    public void knownRed() { assertEquals(0, Cart.total(0, 1) + 5); }

    @Test
    public void addsThePrices() { assertEquals(7, Cart.total(3, 4)); }
}
""",
}
PLUGINS = {"compiler": "3.10.1", "resources": "3.3.0", "surefire": "2.22.3"}
POM = f"""\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>{
    "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in PLUGINS.items()
    )
}</plugins></build>
</project>
"""
MAVEN = {**JAVA, "pom.xml": POM}
MAVEN_SETUP = "mkdir ~/.m2 && ln -s /usr/share/maven-repo ~/.m2/repository"
GRADLE = {
    **JAVA,
    "settings.gradle": "rootProject.name = 'shop'\n",
    "build.gradle": (
        "plugins { id 'java' }\ndependencies { testImplementation "
        "files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n"
    ),
}
JAVA_SUM = ("src/main/java/shop/Cart.java", "a + b", "b + a", "a * b + 1")
JAVA_CALLER = ("src/main/java/shop/Cart.java", "int b)", "final int b)", "int b, int c)")

RUBY = {"lib/cart.rb": "module Cart\n  def self.total(prices) = prices.sum\nend\n"}
RUBY_SUM = ("lib/cart.rb", "prices.sum", "prices.sum(0)", "prices.max")
SPECS = {
    **RUBY,
    ".rspec": "--format documentation\n",
    "spec/cart_spec.rb": """\
require "cart"

RSpec.describe Cart do
  it("is known red") { expect(Cart.total([1])).to eq(0) }
  it("adds the prices") { expect(Cart.total([3, 4])).to eq(7) }
end
""",
}
MINITESTS = {
    **RUBY,
    "test/cart_test.rb": """\
require "minitest/autorun"
require "cart"

class CartTest < Minitest::Test
  def test_known_red = assert_equal(0, Cart.total([1]))
  def test_adds_the_prices = assert_equal(7, Cart.total([3, 4]))
end
""",
}
RAILS = {
    ".gitignore": "log/\ntmp/\n*.sqlite3*\n",
    "config.ru": 'require_relative "config/environment"\n',
    "bin/rails": (
        '#!/usr/bin/env ruby\nAPP_PATH = File.expand_path("../config/application", __dir__)\n'
        'require "pathname"\nrequire "rails/commands"\n'
    ),
    "config/application.rb": """\
require "rails"
require "active_record/railtie"
require "rails/test_unit/railtie"

class Shop < Rails::Application
  config.eager_load = false
end
""",
    "config/environment.rb": 'require_relative "application"\nRails.application.initialize!\n',
    "config/database.yml": "test:\n  adapter: sqlite3\n  database: test.sqlite3\n",
    "db/schema.rb": "ActiveRecord::Schema.define(version: 0) {}\n",
    "app/models/cart.rb": RUBY["lib/cart.rb"],
    "test/test_helper.rb": (
        'require_relative "../config/environment"\nrequire "rails/test_help"\n'
        "ActiveSupport::TestCase.parallelize(workers: 2)\n"
    ),
    "test/cart_test.rb": """\
require "test_helper"

class CartTest < ActiveSupport::TestCase
  test("known red") { assert_equal 0, Cart.total([1]) }
  test("adds the prices") { assert_equal 7, Cart.total([3, 4]) }
end
""",
}

PHP = {
    ".gitignore": ".phpunit.result.cache\n",
    "src/cart.php": "<?php\n\nfunction total(int $a, int $b): int\n{\n    return $a + $b;\n}\n",
    "tests/CartTest.php": """\
<?php
require_once __DIR__ . '/../src/cart.php';

class CartTest extends PHPUnit\\Framework\\TestCase
{
    public function testKnownRed() { $this->assertSame(0, total(0, 1) + 5); }
    public function testAddsThePrices() { $this->assertSame(7, total(3, 4)); }
}
""",
}

DOTNET = {
    ".gitignore": "bin/\nobj/\n",
    "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>\n",
    "Shop.csproj": (
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>'
        "<TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>\n"
    ),
    "Cart.cs": "static class Cart\n{\n    public static int Total(int a, int b) => a + b;\n}\n",
    "Legacy.cs": "class Legacy { int unused; }\nclass   Untidy { }\n",
    "Till.cs": "class Till\n{\n    int Due() => Cart.Total(1, 2);\n}\n",
}

C = {
    ".gitignore": "build/\n",
    "cart.h": "static int total(int a, int b) { return a + b; }\n",
    "adds.c": '#include "cart.h"\n\nint main(void) { return total(3, 4) != 7; }\n',
    "CMakeLists.txt": (
        "cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nadd_executable(adds adds.c)\n"
    ),
}
CTEST = {
    **C,
    "CMakeLists.txt": C["CMakeLists.txt"]
    + "enable_testing()\nadd_test(known_red false)\nadd_test(adds_the_prices adds)\n",
}
C_CALLER = ("cart.h", "int b)", "const int b)", "int b, int c)")

TERRAFORM = {
    "main.tf": 'variable "rate" {\n  type    = number\n  default = 20\n}\n',
    "outputs.tf": 'output "rate" {\n  value = var.rate\n}\n',
    "legacy.tf": 'output "old" {\n  value =   var.gone\n}\n\nvariable "unused" {}\n',
}

DJANGO = {
    ".gitignore": "*.sqlite3\n",
    "manage.py": (
        "import os\nimport sys\n\nfrom django.core.management import execute_from_command_line\n\n"
        'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"\nexecute_from_command_line(sys.argv)\n'
    ),
    "settings.py": (
        'INSTALLED_APPS = ["shop"]\nDEFAULT_AUTO_FIELD = "django.db.models.AutoField"\n'
        'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}\n'
    ),
    "shop/__init__.py": "",
    "shop/migrations/__init__.py": "",
    "shop/models.py": (
        "from django.db import models\n\n\nclass Order(models.Model):\n    RATE = 20\n"
    ),
}
CART_PY = {
    "cart.py": "def total(a, b):\n    return a + b\n",
    "legacy.py": "import sys\nimport os\n",
    "test_cart.py": """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_known_red(self):
        self.assertEqual(0, total(0, 1) + 5)

    def test_adds_the_prices(self):
        self.assertEqual(7, total(3, 4))
""",
}
PY_SUM = ("cart.py", "a + b", "b + a", "a * b + 1")
PY_NAME = ("cart.py", "a + b", "b + a", "a + c")

SUITE = """\
const assert = require("node:assert");
const { total } = require("../cart");

describe("cart", () => {
  it("is known red", () => assert.equal(total(0, 1) + 5, 0));
  it("adds the prices", () => assert.equal(total(3, 4), 7));
});
"""
JS_SUM = ("cart.js", "a + b", "b + a", "a * b + 1")


def node(suite=SUITE, **manifest):
    return {
        ".gitignore": "node_modules/\n",
        "package.json": as_json(name="shop", version="1.0.0", **manifest),
        "cart.js": "exports.total = (a, b) => a + b;\n",
        "test/cart.test.js": suite,
    }


NEW_PACKAGE = ("package.json", '"1.0.0"', '"1.0.1"', '"1.0.1", "dependencies": { "ms": "2" }')
PYPROJECT = {"pyproject.toml": '[project]\nname = "shop"\nversion = "1"\ndependencies = []\n'}
NEW_REQUIREMENT = ("pyproject.toml", "[]", "[ ]", '["six"]')

CASES = {
    "maven-test": Case(
        "maven", MAVEN, JAVA_SUM, ["CartTest.java:12", "addsThePrices", "<13>"], MAVEN_SETUP
    ),
    "maven-caller": Case("maven", MAVEN, JAVA_CALLER, ["Till.java:4"], MAVEN_SETUP),
    "gradle-test": Case("gradle", GRADLE, JAVA_SUM, ["CartTest.java:12", "addsThePrices"]),
    "gradle-caller": Case("gradle", GRADLE, JAVA_CALLER, ["Till.java:4"]),
    "ktlint": Case(
        "ktlint",
        {**make(lint="ktlint"), "Tax.kt": "val rate = 20\n", "Legacy.kt": "val old=1\n"},
        ("Tax.kt", "= 20", "= 21", "=21"),
        ["Tax.kt:1"],
    ),
    "rubocop": Case(
        "rubocop",
        {**RUBY, ".rubocop.yml": "AllCops:\n  NewCops: disable\n  TargetRubyVersion: 3.1\n"},
        ("lib/cart.rb", "prices.sum", "prices.max", "prices.sum()"),
        ["lib/cart.rb:2"],
    ),
    "rspec": Case("rspec", SPECS, RUBY_SUM, ["cart_spec.rb:5", "adds the prices", "got: 4"]),
    "rspec-load": Case(
        "rspec", SPECS, ("lib/cart.rb", "end", "end # Cart", "end\nTill"), ["constant Till"]
    ),
    "rake-rspec": Case(
        "rake",
        {
            **SPECS,
            **make(test="bundle exec rake"),
            "Gemfile": 'gem "rake"\ngem "rspec"\n',
            "Rakefile": 'require "rspec/core/rake_task"\nRSpec::Core::RakeTask.new(:default)\n',
        },
        RUBY_SUM,
        ["adds the prices"],
        "bundle install --local",
    ),
    "rake-minitest": Case(
        "rake",
        {
            **MINITESTS,
            "Rakefile": 'require "rake/testtask"\n'
            'Rake::TestTask.new { _1.pattern = "test/*.rb" }\n',
        },
        RUBY_SUM,
        ["cart_test.rb:6", "test_adds_the_prices", "Actual: 4"],
    ),
    "minitest": Case(
        "minitest",
        {**MINITESTS, **make(test="RUBYLIB=lib ruby test/cart_test.rb")},
        RUBY_SUM,
        ["test_adds_the_prices"],
    ),
    "rails-test": Case(
        "rails-test",
        RAILS,
        ("app/models/cart.rb", *RUBY_SUM[1:]),
        ["cart_test.rb:5", "test_adds_the_prices"],
        "chmod +x bin/rails",
    ),
    "phpunit": Case(
        "phpunit",
        {**PHP, "composer.json": as_json(scripts={"test": ["@unit"], "unit": "phpunit tests"})},
        ("src/cart.php", "$a + $b", "$b + $a", "$a * $b + 1"),
        ["CartTest.php:7", "testAddsThePrices"],
    ),
    "phpcs": Case(
        "phpcs",
        {**PHP, "phpcs.xml": '<ruleset name="shop"><file>.</file><rule ref="PSR12"/></ruleset>\n'},
        ("src/cart.php", "$a + $b", "$b + $a", "$a+$b"),
        ["src/cart.php:5"],
    ),
    "dotnet-build": Case(
        "dotnet-build", DOTNET, ("Cart.cs", "int b)", "in int b)", "int b, int c)"), ["Till.cs:3"]
    ),
    "dotnet-format": Case(
        "dotnet-format",
        {**DOTNET, **make(format="dotnet format whitespace")},
        ("Cart.cs", "a + b", "b + a", "a+b"),
        ["Cart.cs:3"],
    ),
    "cmake-build": Case("cmake-build", C, C_CALLER, ["adds.c:3"]),
    "ctest": Case("ctest", CTEST, ("cart.h", "a + b", "b + a", "a * b"), ["adds_the_prices"]),
    "ctest-caller": Case(
        "ctest",
        {
            **CTEST,
            **make(test="cmake -B build && cmake --build build && ctest --test-dir build"),
        },
        C_CALLER,
        ["adds.c:3"],
        "cmake -B build && cmake --build build",
    ),
    "clang-format": Case(
        "clang-format",
        {".clang-format": "BasedOnStyle: LLVM\n", "tax.c": "int a = 20;\n", "untidy.c": "int b=1;"},
        ("tax.c", "= 20", "= 21", "=21"),
        ["tax.c:1"],
    ),
    "terraform-fmt": Case(
        "terraform-fmt", TERRAFORM, ("main.tf", "= 20", "= 21", "=21"), ["main.tf:3"]
    ),
    "terraform-validate": Case(
        "terraform-validate",
        TERRAFORM,
        ("main.tf", '"rate" {', '"rate" { # In percent.', '"tax" {'),
        ["outputs.tf:2"],
    ),
    "tflint": Case(
        "tflint",
        {**TERRAFORM, ".tflint.hcl": "config {}\n"},
        ("outputs.tf", "var.rate", "var.rate + 0", "20"),
        ["main.tf:1"],
    ),
    "yamllint": Case(
        "yamllint",
        {".yamllint": "extends: default\n", "tax.yml": "rate: 20\n", "legacy.yml": "old:   1\n"},
        ("tax.yml", ": 20", ": 21", ":   21"),
        ["tax.yml:1", "too many spaces after colon"],
    ),
    "django-migrations": Case(
        "django-migrations",
        DJANGO,
        ("shop/models.py", "RATE = 20", "RATE = 21", "priority = models.IntegerField(default=0)"),
        ["Add field priority to order"],
        "python manage.py makemigrations && echo '    old = models.TextField(null=True)' "
        ">>shop/models.py",
    ),
    "django-test": Case("django-test", {**DJANGO, **CART_PY}, PY_SUM, ["test_adds_the_prices"]),
    "unittest": Case(
        "unittest", {**CART_PY, **make(test="python -m unittest")}, PY_SUM, ["test_adds_the_prices"]
    ),
    "flake8": Case("flake8", {**CART_PY, ".flake8": "[flake8]\n"}, PY_NAME, ["cart.py:2"]),
    "pylint": Case("pylint", {**CART_PY, ".pylintrc": "[MAIN]\n"}, PY_NAME, ["cart.py:2"]),
    "isort": Case(
        "isort",
        {**CART_PY, ".isort.cfg": "[settings]\n"},
        (
            "test_cart.py",
            "import unittest",
            "import os\nimport unittest",
            "import unittest\nimport os",
        ),
        ["test_cart.py"],
    ),
    "node-test": Case(
        "node-test",
        node(
            'const { describe, it } = require("node:test");\n' + SUITE,
            scripts={"test": "node --test"},
        ),
        JS_SUM,
        ["cart.test.js:7", "adds the prices", "13"],
    ),
    "node-test-crash": Case(
        "node-test",
        node(
            'const { describe, it } = require("node:test");\n' + SUITE,
            scripts={"test": "node --test"},
        ),
        ("cart.js", "b;", "b; // Adds.", "b; null.rate;"),
        ["Cannot read properties of null"],
    ),
    "mocha": Case(
        "mocha",
        node(scripts={"test": "mocha --bail -R dot"}),
        JS_SUM,
        ["cart.test.js:6", "adds the prices", "13"],
        packages=["mocha"],
    ),
    "tsgo": Case(
        "tsgo",
        {
            **node(scripts={"typecheck": "tsgo --noEmit"}),
            "tsconfig.json": "{}\n",
            "tax.ts": "export const tax = (amount: number) => amount;\n",
            "till.ts": 'import { tax } from "./tax";\n\ntax(1);\n',
            "legacy.ts": "export const old: string = 1;\n",
        },
        ("tax.ts", "number", "number | null", "string"),
        ["till.ts:3"],
        packages=["@typescript/native-preview"],
    ),
    "oxfmt": Case(
        "oxfmt",
        {**node(), ".oxfmtrc.json": "{}\n", "untidy.js": "let a=1\n"},
        ("cart.js", "a + b", "b + a", "a+b"),
        ["cart.js:1"],
        packages=["oxfmt"],
    ),
    "npm-lock": Case("npm-lock", node(), NEW_PACKAGE, ["ms@2"], "npm install"),
    "pnpm-lock": Case(
        "pnpm-lock",
        node(),
        NEW_PACKAGE,
        ["pnpm install"],
        "node_modules/.bin/pnpm install --lockfile-only",
        ["pnpm"],
    ),
    "uv-lock": Case("uv-lock", PYPROJECT, NEW_REQUIREMENT, ["uv lock"], "uv lock --offline"),
    "poetry-lock": Case("poetry-lock", PYPROJECT, NEW_REQUIREMENT, ["poetry lock"], "poetry lock"),
    "composer-lock": Case(
        "composer-lock",
        {"composer.json": as_json(repositories=[{"packagist.org": False}], require={"php": "*"})},
        ("composer.json", '"*"', ' "*"', '"*", "psr/log": "^3"'),
        ["psr/log"],
        "composer update --no-install --no-audit",
    ),
}
