// One small file of tests for each language. In each, the test of adding is the one that the cases change.

export const samples = {
  javascript: {
    path: 'test/sum.test.js',
    failure: 'sum › adds',
    text: `import { sum } from '../sum.js';
describe('sum', () => {
  it('adds', () => {
    const total = sum(1, 2);
    expect(total).toBe(3);
    expect(sum(0.1, 0.2)).toBeCloseTo(0.3, 5);
  });
  it('rejects words', () => {
    expect(() => sum('one')).toThrow(TypeError);
  });
});
`,
  },
  node: {
    path: 'test/sum.test.ts',
    failure: 'adds',
    text: `test('adds', async (t) => {
  const expected = [1, 3];
  assert.deepEqual(running([1, 2]), expected, 'running totals');
});
test.each([
  [1, 1],
  [2, 4],
])('squares %i', (n, square) => {
  assert.equal(n ** 2, square);
});
`,
  },
  python: {
    path: 'tests/test_sum.py',
    failure: 'tests/test_sum.py::TestSum::test_adds',
    text: `import pytest

class TestSum:
    def test_adds(self):
        total = add(1, 2)
        assert total == 3
        assert add(0.1, 0.2) == pytest.approx(0.3, rel=1e-9)

@pytest.mark.parametrize("n, square", [
    (1, 1),
    (2, 4),
])
def test_squares(n, square):
    assert power(n) == square
`,
  },
  go: {
    path: 'sum_test.go',
    failure: 'TestAdds',
    text: `package sum

func TestAdds(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestSquares(t *testing.T) {
	cases := []struct{ name string; n, want int }{
		{"one", 1, 1},
		{"two", 2, 4},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Square(c.n))
		})
	}
	t.Run("of zero", func(t *testing.T) {
		assert.Zero(t, Square(0))
	})
}
`,
  },
  rust: {
    path: 'src/sum.rs',
    failure: 'sum::tests::adds',
    text: `pub fn add(a: i32, b: i32) -> i32 { a + b }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3, "small numbers");
    }
}
`,
  },
  java: {
    path: 'src/test/java/SumTest.java',
    failure: 'com.shop.SumTest.adds',
    text: `class SumTest {
  @Test
  void adds() {
    assertEquals(3, Sum.add(1, 2));
  }
}
`,
  },
  ruby: {
    path: 'spec/sum_spec.rb',
    failure: 'Sum adds',
    text: `RSpec.describe Sum do
  it 'adds' do
    expect(Sum.add(1, 2)).to eq(3)
  end
end
`,
  },
  csharp: {
    path: 'Shop.Tests/SumTests.cs',
    failure: 'Shop.Tests.SumTests.Adds',
    text: `public class SumTests {
  [Fact]
  public void Adds() {
    Assert.Equal(3, Sum.Add(1, 2));
  }
}
`,
  },
  php: {
    path: 'tests/SumTest.php',
    failure: 'SumTest::testAdds',
    text: `<?php
class SumTest extends TestCase {
  public function testAdds() {
    $this->assertSame(3, add(1, 2));
  }
}
`,
  },
  cpp: {
    path: 'tests/sum_test.cc',
    failure: 'Sum.Adds',
    text: `TEST(Sum, Adds) {
  EXPECT_EQ(add(1, 2), 3);
}
`,
  },
};
